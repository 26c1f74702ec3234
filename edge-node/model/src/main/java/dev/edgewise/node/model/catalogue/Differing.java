package dev.edgewise.node.model.catalogue;

import java.util.List;

/** The tenants whose catalogues differ between two nodes. */
public record Differing(List<String> tenants) {}
