/** Runs the commands that an operator has configured. */
@NullMarked
package dev.edgewise.coordinator.command;

import org.jspecify.annotations.NullMarked;
