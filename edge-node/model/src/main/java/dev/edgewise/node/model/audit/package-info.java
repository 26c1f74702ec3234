/** What nodes tell each other of their audit trails. */
@NullMarked
package dev.edgewise.node.model.audit;

import org.jspecify.annotations.NullMarked;
