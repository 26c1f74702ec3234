/** What users ask of a node, whichever door they come through. */
@NullMarked
package dev.edgewise.node.service;

import org.jspecify.annotations.NullMarked;
