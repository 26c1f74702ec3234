/** The everyday verbs. They start quickly because they speak HTTP with the JDK's classes alone. */
@NullMarked
package dev.edgewise.cli.verbs;

import org.jspecify.annotations.NullMarked;
