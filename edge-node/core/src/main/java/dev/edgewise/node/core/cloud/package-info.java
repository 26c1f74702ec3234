/**
 * Cloud tiers: offers, budgets and leases, machines that run nodes, and tasks of another scheduler.
 */
@NullMarked
package dev.edgewise.node.core.cloud;

import org.jspecify.annotations.NullMarked;
