package io.weft.rm.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryOneTime;
import org.apache.zookeeper.ZooDefs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedZooKeeperTest {
  private static final int STARTS = 8;

  @Test
  void oldFilesAreRemovedAndNoWriteWithThem(@TempDir Path folder) throws Exception {
    for (int start = 0; start < STARTS; start++) {
      try (EmbeddedZooKeeper server =
              EmbeddedZooKeeper.start(folder, ZooDefs.Ids.OPEN_ACL_UNSAFE, unused -> {});
          CuratorFramework client =
              CuratorFrameworkFactory.newClient(
                  server.endpoint().toString(), new RetryOneTime(0))) {
        client.start();
        client.create().creatingParentsIfNeeded().forPath("/starts/" + start);

        assertThat(client.getChildren().forPath("/starts")).hasSize(start + 1);
      }
    }

    String[] files = folder.resolve("version-2").toFile().list();
    assertThat(files).filteredOn(name -> name.startsWith("snapshot.")).hasSize(3);
    assertThat(files).filteredOn(name -> name.startsWith("log.")).hasSizeBetween(3, 4);
  }
}
