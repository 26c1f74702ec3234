/** The {@code edgewise} command: parsing and printing only. */
@NullMarked
package dev.edgewise.cli;

import org.jspecify.annotations.NullMarked;
