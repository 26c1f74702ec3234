/** Keys, certificates and signatures. */
@NullMarked
package dev.edgewise.node.transport.trust;

import org.jspecify.annotations.NullMarked;
