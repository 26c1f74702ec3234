/** Mary, Hugo and Hugo*: learning which jobs run well side by side. */
@NullMarked
package dev.edgewise.learning.colocation;

import org.jspecify.annotations.NullMarked;
