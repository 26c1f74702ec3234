/**
 * How a client finds a node and talks to it. The public package uses this one, and never the
 * reverse.
 */
@NullMarked
package dev.edgewise.api.internal.client;

import org.jspecify.annotations.NullMarked;
