/** Gangs: jobs whose workers start together, on devices that are reserved all or none. */
@NullMarked
package dev.edgewise.node.core.gang;

import org.jspecify.annotations.NullMarked;
