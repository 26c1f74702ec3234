package dev.edgewise.node.server.doctor;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.core.port.WallClock;
import dev.edgewise.node.drivers.LocalDriver;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.store.DataDirectory;
import dev.edgewise.node.store.UnreadableTable;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.StandaloneIdentity;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Looks at a node's machine and files, and dials only addresses that the node would. It blocks. */
public final class Doctor {
  private static final int DIAL_MILLIS = 2_000;
  private static final int MOST_PEERS_DIALLED = 16;
  private static final Duration EXPIRING = Duration.ofDays(7);

  private final NodeConfig config;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, String> peers = new LinkedHashMap<>();
  private final Map<String, String> portKeysByAddress = new HashMap<>();

  private Doctor(NodeConfig config) {
    this.config = config;
  }

  public static List<Finding> of(NodeConfig config, Instant now) throws IOException {
    Doctor doctor = new Doctor(config);
    doctor.clock(now);
    doctor.commands();
    doctor.disk();
    doctor.journal();
    doctor.ports();
    config.join().forEach(address -> doctor.peers.put(address, "a node of its site"));
    doctor.membership(now);
    doctor.peers.entrySet().stream()
        .limit(MOST_PEERS_DIALLED)
        .forEach(peer -> doctor.dial(peer.getValue(), peer.getKey()));
    return doctor.findings;
  }

  private void clock(Instant now) {
    if (WallClock.isUnset(now)) {
      warning(
          "clock",
          "reads " + now + ", so jobs and certificates get wrong dates",
          "set it, or run a time service such as chrony");
    }
  }

  private void commands() {
    if (config.commands()) {
      findings.add(
          LocalDriver.canRunCommands()
              ? Finding.ok("commands", "can be run and paused")
              : Finding.warning(
                  "commands",
                  "cannot be run here, so it runs handlers only",
                  "use Linux, and install util-linux for setsid"));
    }
  }

  private void disk() throws IOException {
    Path nearest = config.dataDir().toAbsolutePath();
    while (!Files.exists(nearest)) {
      nearest = requireNonNull(nearest.getParent());
    }
    long free = Files.getFileStore(nearest).getUsableSpace();
    String room = "%s has %,d MiB free".formatted(nearest, free >> 20);
    long wanted =
        config.cache().size().bytes()
            + config.limits().logsTotal().bytes()
            + config.retention().bytes().bytes();
    if (!Files.isDirectory(nearest) || !Files.isWritable(nearest)) {
      problem(
          "disk",
          nearest + " is not a directory that this user can write",
          "change its owner, or set dataDir");
    } else if (free < config.limits().minFreeDisk().bytes()) {
      problem("disk", room + ", so new jobs are refused", "make room, or lower limits.minFreeDisk");
    } else if (free < wanted) {
      warning(
          "disk",
          room + ", less than the cache, logs and journal may take",
          "lower cache.size, limits.logsTotal or retention.bytes");
    } else {
      ok("disk", room);
    }
  }

  private void journal() {
    try {
      List<String> unreadable = UnreadableTable.namesIn(config.dataDir());
      if (!unreadable.isEmpty()) {
        warning(
            "journal",
            "has set aside %d values that it could not read, such as the %s"
                .formatted(unreadable.size(), unreadable.get(0)),
            "look at the table 'unreadable' in journal.db, and empty it while the node is stopped");
      }
    } catch (IOException e) {
      problem(
          "journal",
          String.valueOf(e.getMessage()),
          "run this as the node's user, or restore a backup");
    }
  }

  private void ports() throws IOException {
    if (DataDirectory.isInUse(config.dataDir())) {
      ok("ports", "are not checked while the node is running");
      return;
    }
    port("bind", config.bind(), "httpPort", config.httpPort());
    port("bind", config.bind(), "bridgePort", config.bridgePort());
    port(
        "clusterBind",
        config.clusterBind(),
        "clusterPort",
        requireNonNullElse(config.clusterPort(), 0));
    port("clusterBind", config.clusterBind(), "busPort", config.busPort());
    port("linkBind", config.linkBind(), "linkPort", requireNonNullElse(config.linkPort(), 0));
  }

  private void port(String hostKey, String host, String portKey, int port) {
    String address = port == 0 ? "a port on " + host : Hosts.join(host, port);
    String rival = port == 0 ? null : portKeysByAddress.putIfAbsent(address, portKey);
    if (rival != null) {
      problem(portKey, address + " is also the " + rival, "give each its own port");
      return;
    }
    try (ServerSocket socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(host, port));
      ok(portKey, address + " is free");
    } catch (IOException e) {
      problem(
          portKey,
          "cannot listen on " + address + ": " + e.getMessage(),
          "set %s to an address of this machine, and %s to a port that nothing else uses"
              .formatted(hostKey, portKey));
    }
  }

  private void membership(Instant now) {
    FleetFiles files = new FleetFiles(config.dataDir());
    try {
      Optional<Membership> enrolled = files.membership().read();
      if (enrolled.isPresent()) {
        member(new FleetMember(config.name(), files, enrolled.get()), now);
      } else if (config.invitation() != null) {
        peers.put(
            Invitation.parse(config.invitation()).issuer().address(),
            "the coordinator that invited it");
      } else {
        Optional<X509Certificate> own = StandaloneIdentity.storedAuthority(files.directory());
        own.ifPresent(authority -> authority(authority, now, "restart the node"));
        if (own.isEmpty()) {
          ok("certificate", "none is needed, as it is in no fleet");
        }
      }
    } catch (StartupException | UncheckedIOException damaged) {
      problem(
          "certificate",
          String.valueOf(damaged.getMessage()),
          "restore a backup, or join again with a new invitation");
    }
  }

  private void authority(X509Certificate authority, Instant now, String renew) {
    Instant from = authority.getNotBefore().toInstant();
    Instant until = authority.getNotAfter().toInstant();
    findings.add(
        now.isBefore(from) || now.isAfter(until)
            ? Finding.problem(
                "authority",
                "is valid only from %s to %s, so HTTPS clients refuse it".formatted(from, until),
                renew + ", which renews it, and give clients the new ca.pem")
            : Finding.ok("authority", "is valid"));
  }

  private void member(FleetMember member, Instant now) {
    authority(member.authority(), now, "restart the coordinator");
    X509Certificate own = member.certificateOf(config.name()).orElseThrow();
    Instant from = own.getNotBefore().toInstant();
    Instant until = own.getNotAfter().toInstant();
    String renew = "run the node while its coordinator is up, which renews it";
    if (now.isBefore(from)) {
      problem("certificate", "is valid only from " + from, "correct this machine's clock");
    } else if (now.isAfter(until)) {
      problem("certificate", "expired at " + until, "check the clock, and " + renew);
    } else if (now.plus(EXPIRING).isAfter(until)) {
      warning("certificate", "expires at " + until, renew);
    } else {
      ok("certificate", "is valid until " + until);
    }
    member.roster().members().stream()
        .filter(other -> !other.name().equals(config.name()))
        .sorted(Comparator.comparing(other -> !other.name().equals(member.roster().coordinator())))
        .forEach(
            other -> {
              boolean neighbour =
                  other.site().equals(member.site()) && !member.roster().holdsKey(other);
              Optional.ofNullable(neighbour ? other.contact().cluster() : other.contact().link())
                  .ifPresent(address -> peers.put(address, other.name()));
            });
  }

  private void dial(String who, String address) {
    InetSocketAddress typed = Hosts.parse(address).orElseThrow();
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(typed.getHostString(), typed.getPort()), DIAL_MILLIS);
      ok("peer", who + " answers at " + address);
    } catch (IOException e) {
      warning(
          "peer",
          "%s does not answer at %s: %s".formatted(who, address, e.getMessage()),
          "start it, or check its address and the firewalls between");
    }
  }

  private void ok(String check, String detail) {
    findings.add(Finding.ok(check, detail));
  }

  private void warning(String check, String detail, String advice) {
    findings.add(Finding.warning(check, detail, advice));
  }

  private void problem(String check, String detail, String advice) {
    findings.add(Finding.problem(check, detail, advice));
  }
}
