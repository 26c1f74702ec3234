/** The container engine and the images that it holds. */
@NullMarked
package dev.edgewise.node.drivers.image;

import org.jspecify.annotations.NullMarked;
