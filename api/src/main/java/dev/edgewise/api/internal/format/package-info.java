/** How values are spelled and checked. The public package uses this one, and never the reverse. */
@NullMarked
package dev.edgewise.api.internal.format;

import org.jspecify.annotations.NullMarked;
