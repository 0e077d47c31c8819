package io.weft.mr.master.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.testing.StoredFormats;
import io.weft.mr.fs.FastLocalFileSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClaimFilesTest {
  @TempDir File folder;

  @Test
  void ofMastersThatClaimAtOnceAllLearnTheSameWinner() throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (int round = 1; round <= 20; round++) {
        int master = round;
        List<Callable<CommitClaim>> rivals =
            IntStream.range(0, 4)
                .<Callable<CommitClaim>>mapToObj(
                    self -> () -> claims(self).claim(master, failure("by\n" + self)))
                .toList();
        Set<CommitClaim> winners = new HashSet<>();
        for (Future<CommitClaim> answer : threads.invokeAll(rivals)) {
          winners.add(answer.get());
        }
        assertThat(winners).hasSize(1);
      }
    } finally {
      threads.shutdown();
    }
    assertThat(folder.list()).hasSize(20);
  }

  @Test
  void aClaimWhoseContentWasLostIsTakenForACommit() throws IOException {
    Files.createFile(folder.toPath().resolve("master-1.claim"));

    assertThat(claims(2).claim(1, CommitClaim.TO_TAKE_OVER)).isEqualTo(CommitClaim.TO_COMMIT);
  }

  @Test
  void aClaimOfTheFirstReleaseIsHonoured() throws IOException {
    StoredFormats.copy("claim-1", folder.toPath());

    CommitClaim claim = claims(2).claim(1, CommitClaim.TO_TAKE_OVER);

    assertThat(claim.purpose()).isEqualTo(CommitClaim.Purpose.FAIL);
    assertThat(claim.text()).startsWith("Task task_1798778598333_0002_m_000000 failed");
  }

  @Test
  void aClaimInANewerFormatIsRefusedByName() throws IOException {
    Files.writeString(folder.toPath().resolve("master-1.claim"), "weft claim 2\nCOMMIT\n");

    assertThatThrownBy(() -> claims(2).claim(1, CommitClaim.TO_TAKE_OVER))
        .hasMessageContainingAll("master-1.claim", "weft claim 1");
  }

  @Test
  void nothingCanBeClaimedOnceTheJobsHistoryHasExpired() throws IOException {
    Files.delete(folder.toPath());

    assertThatThrownBy(() -> claims(1).claim(1, CommitClaim.TO_COMMIT))
        .hasMessageContaining("removed");
  }

  private static CommitClaim failure(String diagnostics) {
    return new CommitClaim(CommitClaim.Purpose.FAIL, diagnostics);
  }

  private ClaimFiles claims(int self) throws IOException {
    Configuration configuration = new Configuration(false);
    FastLocalFileSystem.configure(configuration);
    FileSystem files = FileSystem.getLocal(configuration).getRaw();
    return new ClaimFiles(files, new Path(folder.toURI()), self);
  }
}
