# Nothing fails here yet: a change may wait to be kept, however apply has ended.
- name: Run ibwizard apply
  ansible.builtin.command:
    argv: "{{ [ibwizard_binary_path, 'apply', ibwizard_answers_path, '--yes', '--json'] + ibwizard_flags }}"
  register: ibwizard_run
  changed_when: ibwizard_result.changed | default(false)
  failed_when: false
  ignore_unreachable: true

- name: Keep the change if the host can still be reached
  ansible.builtin.include_tasks: keep.yml
  when: ibwizard_cut_off or ibwizard_result.revert_in_seconds | default(none) is not none
