package dev.edgewise.node.core.worker;

import dev.edgewise.learning.colocation.Experience;

/** What a node has learned about which kinds of job run well together. On the node's loop. */
public interface ColocationModel {
  Experience experience();
}
