/**
 * The duties of the one node that speaks for a fleet. Not a library: its classes may change in any
 * release.
 */
@NullMarked
package dev.edgewise.coordinator;

import org.jspecify.annotations.NullMarked;
