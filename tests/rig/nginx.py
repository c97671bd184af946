"""A real nginx that keeps all its files in one folder."""

from tests.rig.programs import require_program

TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def nginx_command(folder, servers):
    paths = "".join(f"{name}_temp_path {folder}/{name};" for name in TEMPORARY)
    process = f"daemon off; master_process off; pid {folder}/pid; error_log stderr;"
    (folder / "nginx.conf").write_text(
        f"{process} events {{ worker_connections 1024; }} http {{ {paths}\n{servers} }}"
    )
    return [require_program("nginx"), "-c", folder / "nginx.conf"]
