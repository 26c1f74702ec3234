/** What a home keeps of a schedule, and the questions about it. */
@NullMarked
package dev.edgewise.node.model.schedule;

import org.jspecify.annotations.NullMarked;
