/** What users ask of a node, by HTTP or by the bus. */
@NullMarked
package dev.edgewise.node.server.service;

import org.jspecify.annotations.NullMarked;
