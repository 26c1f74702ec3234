/** Keys, certificates and signatures. */
@NullMarked
package dev.edgewise.node.trust;

import org.jspecify.annotations.NullMarked;
