package io.weft.common.collect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HandleListTest {
  private final HandleList<Integer> list = new HandleList<>();

  @Test
  void itKeepsTheOrderOfALinkedSetWhateverIsRemovedAndHowOften() {
    Random random = new Random(1);
    Set<Integer> expected = new LinkedHashSet<>();
    List<HandleList.Handle<Integer>> handles = new ArrayList<>();
    for (int step = 0; step < 2000; step++) {
      if (handles.isEmpty() || random.nextInt(4) == 0) {
        handles.add(list.append(step));
        expected.add(step);
      } else {
        int back = random.nextInt(Math.min(handles.size(), 5));
        HandleList.Handle<Integer> handle = handles.get(handles.size() - 1 - back);
        handle.remove();
        expected.remove(handle.element());
      }

      assertThat(List.copyOf(list)).isEqualTo(List.copyOf(expected));
      assertThat(list.size()).isEqualTo(expected.size());
    }
  }

  @Test
  void aWalkThatMeetsARemovedElementFailsInsteadOfEndingEarly() {
    list.append(1);
    HandleList.Handle<Integer> second = list.append(2);
    list.append(3);

    assertThatThrownBy(() -> list.forEach(element -> second.remove()))
        .isInstanceOf(ConcurrentModificationException.class);
  }
}
