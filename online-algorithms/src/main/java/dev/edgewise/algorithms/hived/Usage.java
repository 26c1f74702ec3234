package dev.edgewise.algorithms.hived;

import java.util.Map;

/**
 * A tenant's cells and their use. All figures but the cells' count devices.
 *
 * @param cells how many it owns of each type, pinned ones included
 * @param guaranteed owned, and held or reserved by its gangs
 * @param unhealthy owned, and lost to bad nodes
 * @param opportunistic borrowed by its gangs
 */
public record Usage(
    String tenant,
    Map<String, Integer> cells,
    int devices,
    int guaranteed,
    int unhealthy,
    int opportunistic) {}
