"""The entry point of the `fetchwell` command."""

import gc


def main() -> None:
    # Imports make many objects and no garbage, so collecting among them would only slow the start.
    gc.disable()
    from fetchwell.apps.cli import commands

    gc.freeze()
    gc.enable()
    commands.main()


if __name__ == "__main__":
    main()
