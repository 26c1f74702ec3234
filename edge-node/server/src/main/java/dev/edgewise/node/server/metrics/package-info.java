/** The node's Prometheus metrics. */
@NullMarked
package dev.edgewise.node.server.metrics;

import org.jspecify.annotations.NullMarked;
