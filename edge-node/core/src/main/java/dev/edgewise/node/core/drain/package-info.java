/** How a node stops, or leaves for good and hands its jobs to another. */
@NullMarked
package dev.edgewise.node.core.drain;

import org.jspecify.annotations.NullMarked;
