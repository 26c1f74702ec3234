/** What nodes tell each other of secrets. */
@NullMarked
package dev.edgewise.node.model.secret;

import org.jspecify.annotations.NullMarked;
