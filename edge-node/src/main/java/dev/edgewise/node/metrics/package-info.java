/** The node's Prometheus metrics. */
@NullMarked
package dev.edgewise.node.metrics;

import org.jspecify.annotations.NullMarked;
