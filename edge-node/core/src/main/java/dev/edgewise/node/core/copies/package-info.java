/** Copies a home's jobs to its standby, and lets that take over when the home dies. */
@NullMarked
package dev.edgewise.node.core.copies;

import org.jspecify.annotations.NullMarked;
