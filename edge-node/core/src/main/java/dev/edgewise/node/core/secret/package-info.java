/** Tenants' secrets: every node knows their names, and only those that need a value hold it. */
@NullMarked
package dev.edgewise.node.core.secret;

import org.jspecify.annotations.NullMarked;
