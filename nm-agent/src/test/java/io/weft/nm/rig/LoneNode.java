package io.weft.nm.rig;

import io.weft.common.cluster.ClusterAccess;
import io.weft.common.cluster.WeftHome;
import io.weft.common.ids.Endpoint;
import io.weft.common.ids.NodeId;
import io.weft.common.security.Token;
import io.weft.nm.NodeManager;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A node in a process of its own, which ends when its stdin is closed. */
public final class LoneNode {
  private LoneNode() {}

  /** Starts the rig's node through the wrapper command, and waits until it is ready. */
  public static Process start(Rig rig, String... wrapper) throws IOException {
    ClusterAccess access = rig.resourceManager().access();
    List<String> command = new ArrayList<>(List.of(wrapper));
    command.addAll(
        Checks.java(
            LoneNode.class,
            rig.home().root().toString(),
            access.resourceManagers().get(0).toString(),
            access.token().encode()));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("LC_ALL", "C");
    Process process = builder.redirectError(rig.folder().resolve("node.log").toFile()).start();
    NodeId node = NodeId.parse(process.inputReader().readLine());
    rig.connect(node, process.info().user().stream().toArray(String[]::new));
    return process;
  }

  public static void main(String[] arguments) throws IOException {
    ClusterAccess access =
        new ClusterAccess(List.of(Endpoint.parse(arguments[1])), Token.decode(arguments[2]));
    try (NodeManager node =
        NodeManager.start(
            Rig.settings(Map.of()), new WeftHome(Path.of(arguments[0])), access, List.of())) {
      Rig.await(node.ready());
      System.out.println(node.id());
      System.in.transferTo(System.err);
    }
  }
}
