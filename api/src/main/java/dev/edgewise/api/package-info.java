/** What programs use to submit jobs, follow them and supply handlers. */
@NullMarked
package dev.edgewise.api;

import org.jspecify.annotations.NullMarked;
