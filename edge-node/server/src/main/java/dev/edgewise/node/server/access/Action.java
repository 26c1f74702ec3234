package dev.edgewise.node.server.access;

import dev.edgewise.api.internal.Admin;

/** What a request needs of its token. */
public enum Action {
  READ(Admin.Role.READ),
  SUBMIT(Admin.Role.SUBMIT),
  /** Never rate-limited, so that a flood can be called off. */
  CANCEL(Admin.Role.SUBMIT),
  ADMINISTER(Admin.Role.ADMIN);

  final Admin.Role leastRole;

  Action(Admin.Role leastRole) {
    this.leastRole = leastRole;
  }
}
