"""Reads DocC pages, such as Apple's, from their JSON. RenderNode.spec.json in swift-docc has the format."""
