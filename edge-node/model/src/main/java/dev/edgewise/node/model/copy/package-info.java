/** What a home, its standby and their witnesses tell each other and journal. */
@NullMarked
package dev.edgewise.node.model.copy;

import org.jspecify.annotations.NullMarked;
