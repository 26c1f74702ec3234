/** What a node has learned: kept across restarts, shown, and reset. */
@NullMarked
package dev.edgewise.node.models;

import org.jspecify.annotations.NullMarked;
