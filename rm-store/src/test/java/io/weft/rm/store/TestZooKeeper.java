package io.weft.rm.store;

import io.weft.common.cluster.WeftHome;
import io.weft.common.config.Settings;
import io.weft.common.ids.Endpoint;
import io.weft.common.security.RootSecrets;
import io.weft.common.security.SigningKey;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** A real ZooKeeper in this process, which any cluster may use. */
public final class TestZooKeeper implements AutoCloseable {
  private final Path folder;
  private final EmbeddedZooKeeper server;

  public TestZooKeeper(Path folder) throws Exception {
    this.folder = folder;
    this.server =
        EmbeddedZooKeeper.start(
            folder,
            new ZnodeLayout(RootSecrets.of(SigningKey.generate())).sharedAcl(),
            unused -> {});
  }

  public Endpoint endpoint() {
    return server.endpoint();
  }

  public Settings settings() {
    return Settings.of(Map.of(StoreKeys.ADDRESS.name(), endpoint().toString()));
  }

  /** Cuts a record short. */
  public void truncate(WeftHome home, String name) throws Exception {
    try (ZooKeeperConnection ensemble = connect(home)) {
      String path = new ZnodeLayout(ensemble.secrets()).record(name);
      byte[] whole = ensemble.curator().getData().forPath(path);
      ensemble.curator().setData().forPath(path, Arrays.copyOf(whole, whole.length / 2));
    }
  }

  /** The znodes that have been set aside as corrupt. */
  public List<String> setAside(WeftHome home) throws Exception {
    try (ZooKeeperConnection ensemble = connect(home)) {
      return ensemble.znodes().children(new ZnodeLayout(ensemble.secrets()).corrupt());
    }
  }

  @Override
  public void close() {
    server.close();
  }

  private ZooKeeperConnection connect(WeftHome home) {
    return ZooKeeperConnection.connect(
        settings(), home.credentials(), home.credentials().rootSecrets(), folder, unused -> {});
  }
}
