/** The node as the controller of pico stations, and as the owner of a macro station's permits. */
@NullMarked
package dev.edgewise.node.uplink;

import org.jspecify.annotations.NullMarked;
