package io.weft.rm.users;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.common.testing.SimulatedLoop;
import io.weft.common.testing.StoredFormats;
import io.weft.proto.StoredRecord;
import io.weft.proto.StoredSession;
import io.weft.proto.StoredSessions;
import io.weft.proto.UsedLink;
import io.weft.rm.store.RecordNames;
import io.weft.rm.store.StateStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SessionRegistryTest {
  private static final Duration LIFE = Duration.ofHours(12);

  private final SimulatedLoop loop = new SimulatedLoop();
  private final Map<String, StoredRecord> records = new HashMap<>();

  /** A write is durable when the loop next runs. */
  private final StateStore store =
      new StateStore() {
        @Override
        public void put(StoredRecord record, Runnable whenDurable) {
          loop.execute(() -> records.put(RecordNames.of(record), record));
          loop.execute(whenDurable);
        }

        @Override
        public void remove(StoredRecord record, Runnable whenDurable) {
          loop.execute(() -> records.remove(RecordNames.of(record)));
          loop.execute(whenDurable);
        }
      };

  private SessionRegistry sessions = new SessionRegistry(loop, store, List.of());

  @Test
  void nobodyIsToldOfASignOutBeforeItIsStored() {
    open("ada", 1, "rm1");

    CompletableFuture<Void> signedOut = sessions.signOut("ada", 1, "rm1");

    assertThat(signedOut).isNotDone();
    assertThat(sessions.isOpen("ada", 1)).isTrue();
    loop.settle();
    assertThat(signedOut).isDone();
    assertThat(sessions.isOpen("ada", 1)).isFalse();
  }

  @Test
  void signingOutEndsEverySessionThatTheSameBrowserMayHoldElsewhere() {
    open("ada", 1, "rm1");
    open("ada", 2, "rm1");
    open("bob", 3, "rm1");
    open("ada", 4, "rm2");
    var handedOver = sessions.handOver("ada", link(5), 2, "rm2");

    var signedOut = sessions.signOut("ada", 4, "rm2");
    loop.settle();
    sessions = new SessionRegistry(loop, store, List.copyOf(records.values()));

    assertThat(CompletableFuture.allOf(handedOver, signedOut)).isCompleted();
    assertThat(List.of(1, 2, 3, 4)).filteredOn(id -> sessions.isOpen("ada", id)).containsExactly(2);
    assertThat(sessions.isOpen("bob", 3)).isTrue();
  }

  @Test
  void aUsersRecordIsBoundedAndGoesOnceAllInItHasExpired() {
    int last = SessionRegistry.MAX_USED_LINKS_PER_USER;
    for (int id = 1; id <= last; id++) {
      open("ada", id, "");
    }

    assertThat(sessions.isOpen("ada", last - SessionRegistry.MAX_SESSIONS_PER_USER)).isFalse();
    assertThat(sessions.isOpen("ada", last - SessionRegistry.MAX_SESSIONS_PER_USER + 1)).isTrue();
    assertThatThrownBy(() -> open("ada", last + 1, "")).hasMessageContaining("the limit");
    open("bob", 1, "");
    loop.advance(Duration.ofMinutes(10));
    open("ada", last + 1, "");

    loop.advance(LIFE);
    assertThat(sessions.isOpen("ada", last + 1)).isFalse();
    loop.advance(SessionRegistry.SWEEP_INTERVAL);
    assertThat(records).isEmpty();
  }

  @Test
  void aRecordOfFormat1Opens(@TempDir Path folder) throws IOException {
    Path file = StoredFormats.copy("sessions-1", folder).resolve("sessions_ada");
    StoredRecord record = StoredRecord.parseFrom(Files.readAllBytes(file));

    sessions = new SessionRegistry(loop, store, List.of(record));

    assertThat(sessions.isOpen("ada", 7)).isTrue();
    assertThatThrownBy(() -> open("ada", 9, "rm1")).hasMessageContaining("used already");
    assertThat(record.getSessions().getSessions(0).getResourceManagersList())
        .containsExactly("rm1", "rm2");
  }

  @Test
  void aRecordOfANewerFormatIsRefusedUntouched() {
    StoredSessions.Builder newer =
        StoredSessions.newBuilder().setFormat(SessionRegistry.FORMAT + 1).setUser("ada");
    StoredRecord record = StoredRecord.newBuilder().setSessions(newer).build();
    records.put(RecordNames.of(record), record);

    sessions = new SessionRegistry(loop, store, List.of(record));
    loop.advance(LIFE);

    assertThatThrownBy(() -> open("ada", 1, "")).hasMessageContaining("newer weft");
    assertThat(records.values()).containsExactly(record);
  }

  /** With a link whose nonce is the session's id. */
  private void open(String user, long id, String resourceManager) {
    StoredSession session =
        StoredSession.newBuilder()
            .setId(id)
            .setExpiresAtMs(loop.wallMs() + LIFE.toMillis())
            .addResourceManagers(resourceManager)
            .build();
    CompletableFuture<StoredSession> opened = sessions.open(user, link(id), session);
    loop.settle();
    assertThat(opened).isCompletedWithValue(session);
  }

  private UsedLink link(long nonce) {
    return UsedLink.newBuilder().setNonce(nonce).setExpiresAtMs(loop.wallMs() + 300_000).build();
  }
}
