/** One attempt of a job, as its home and its worker both know it. */
@NullMarked
package dev.edgewise.node.model.run;

import org.jspecify.annotations.NullMarked;
