/** A node's decisions: plain Java that is handed its clock, its disk and its network. */
@NullMarked
package dev.edgewise.node.core;

import org.jspecify.annotations.NullMarked;
