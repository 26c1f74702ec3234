/** A job as its home keeps it, and the questions that other nodes ask about it. */
@NullMarked
package dev.edgewise.node.model.job;

import org.jspecify.annotations.NullMarked;
