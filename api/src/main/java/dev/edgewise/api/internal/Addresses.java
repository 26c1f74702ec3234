package dev.edgewise.api.internal;

import dev.edgewise.api.internal.client.BridgeClient;
import dev.edgewise.api.internal.client.EventRequest;
import dev.edgewise.api.internal.client.JobQuery;

/** Names on the event bus. On the clustered bus each address ends in {@code .NODE}. */
public final class Addresses {
  /** Takes a job; answers with the {@code Job}. */
  public static final String SUBMIT = BridgeClient.SUBMIT;

  /** Takes a {@link JobQuery}; answers with the {@code Job}. */
  public static final String GET = BridgeClient.GET;

  /** Takes a {@link JobQuery}; answers with the {@code Job}. */
  public static final String CANCEL = BridgeClient.CANCEL;

  /** Takes an {@link EventRequest}; answers with an {@link EventPage}. */
  public static final String EVENTS = "edgewise.jobs.events";

  /** Takes a {@link Superstep} from a gang's worker; answers when all have reached that step. */
  public static final String BARRIER = "edgewise.gangs.barrier";

  /** Takes the description of a pico station that this node is to control. */
  public static final String UPLINK_ATTACH = "edgewise.uplink.attach";

  /** Takes a pico's queues and channels in one slot; answers with the grant. */
  public static final String UPLINK_REPORT = "edgewise.uplink.report";

  /** Takes the reports of several picos for one slot; answers with their grants. */
  public static final String UPLINK_REPORTS = "edgewise.uplink.reports";

  /** The header of every request; its value is {@code Bearer TOKEN}. */
  public static final String AUTHORIZATION = BridgeClient.AUTHORIZATION;

  /** An optional header of a submission: how long to hold the answer while the job is not final. */
  public static final String WAIT = BridgeClient.WAIT;

  /** The header of every answer that holds its HTTP status. A refusal has it as failure code. */
  public static final String STATUS = "status";

  private Addresses() {}

  public static String on(String node, String address) {
    return address + "." + node;
  }
}
