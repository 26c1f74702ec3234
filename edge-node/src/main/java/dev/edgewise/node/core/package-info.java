/** Joins home, worker and peers into one node that is handed its clock, disk and network. */
@NullMarked
package dev.edgewise.node.core;

import org.jspecify.annotations.NullMarked;
