package dev.edgewise.node.protocol;

import dev.edgewise.learning.colocation.Experience;

/** What a node has learned about which kinds of job run well together. On the node's loop. */
public interface Matchmaker {
  Experience experience();
}
