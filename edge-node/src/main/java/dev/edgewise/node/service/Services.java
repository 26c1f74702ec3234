package dev.edgewise.node.service;

import dev.edgewise.node.barrier.GangWorkers;
import dev.edgewise.node.calls.Calls;
import dev.edgewise.node.content.Content;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.execution.JobLogs;
import dev.edgewise.node.models.Models;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.uplink.Picos;

/** What the doors call. Everything here runs on the node's loop. */
public record Services(
    Core core,
    Loop loop,
    Calls calls,
    Jobs jobs,
    JobList jobList,
    Nodes nodes,
    Administration admin,
    Content content,
    GangWorkers gangWorkers,
    Models models,
    Picos picos,
    Notebook notebook,
    JobLogs logs) {}
