- name: Wait for a run that has lost its connection
  when: ibwizard_cut_off
  block:
    - name: Wait for the host
      ansible.builtin.wait_for_connection:
        timeout: "{{ ibwizard_reconnect_timeout }}"

    - name: Wait for the run to give up its lock
      ansible.builtin.command:
        argv: [flock, --wait, "1800", /var/lib/ibwizard/lock, "true"]
        removes: /var/lib/ibwizard/lock
      changed_when: false

# An old connection can outlive the way in, so only a new one proves anything.
- name: Hang up
  ansible.builtin.meta: reset_connection

- name: Run ibwizard keep over a new connection
  ansible.builtin.command:
    argv: ["{{ ibwizard_binary_path }}", keep]
  register: ibwizard_keep
  changed_when: ibwizard_keep.rc == 0
  # After a lost connection, nobody has said that a change waits.
  failed_when: ibwizard_keep.rc != 0 and not ibwizard_cut_off
