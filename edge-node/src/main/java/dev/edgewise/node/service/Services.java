package dev.edgewise.node.service;

import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.protocol.Loop;

/** What the doors call. Everything here runs on the node's loop. */
public record Services(
    Core core, Loop loop, Calls calls, Tokens tokens, Jobs jobs, JobList jobList, Nodes nodes) {
  public static Services of(Core core, Loop loop, Calls calls, Tokens tokens) {
    Nodes nodes = new Nodes(core);
    return new Services(
        core, loop, calls, tokens, new Jobs(core, loop, calls), new JobList(nodes, calls), nodes);
  }
}
