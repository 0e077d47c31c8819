package io.weft.system.cluster;

import io.weft.common.ids.Endpoint;
import io.weft.common.testing.FreePorts;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.zookeeper.server.ZooKeeperServerMain;

/** A stock ZooKeeper server on loopback, with the tick of ZooKeeper's sample configuration. */
public final class ZooKeeperProcess {
  private final Workspace workspace;
  private final Endpoint endpoint = FreePorts.onLoopback();
  private Path data;
  private RunningCommand server;

  public ZooKeeperProcess(Workspace workspace) {
    this.workspace = workspace;
    this.data = workspace.newPath("zookeeper");
  }

  public Endpoint endpoint() {
    return endpoint;
  }

  /** Returns once it listens. The options are for its JVM. */
  public void start(String... moreOptions) {
    Path settings =
        workspace.write(
            workspace.newPath("zoo.cfg"),
            "tickTime=2000\ndataDir=%s\nclientPortAddress=%s\nclientPort=%d\nmaxClientCnxns=0\n"
                .formatted(data, endpoint.host(), endpoint.port()));
    List<String> options = new ArrayList<>(List.of(moreOptions));
    options.add("-Dzookeeper.admin.enableServer=false");
    server = TestJvm.start(workspace, options, ZooKeeperServerMain.class, settings);
    Patience.until(this::listens, server::output);
  }

  public void kill() {
    server.kill();
  }

  /** Kills it, and starts it again with no data. */
  public void wipe() {
    kill();
    data = workspace.newPath("zookeeper");
    start();
  }

  private boolean listens() {
    try (Socket probe = new Socket(endpoint.host(), endpoint.port())) {
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }
}
