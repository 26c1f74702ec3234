/** Reads text files, CSV and spreadsheets, with errors that name the file and the line. */
@NullMarked
package dev.edgewise.tables.input;

import org.jspecify.annotations.NullMarked;
