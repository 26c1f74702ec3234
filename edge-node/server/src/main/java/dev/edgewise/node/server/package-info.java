/** Starts and stops a node. This module is not a library: its classes may change in any release. */
@NullMarked
package dev.edgewise.node.server;

import org.jspecify.annotations.NullMarked;
