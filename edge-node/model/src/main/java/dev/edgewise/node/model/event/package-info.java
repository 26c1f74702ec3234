/** The question by which one node reads the events of another. */
@NullMarked
package dev.edgewise.node.model.event;

import org.jspecify.annotations.NullMarked;
