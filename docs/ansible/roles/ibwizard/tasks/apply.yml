- name: Apply
  ansible.builtin.include_tasks: attempt.yml

- name: Apply again, for the result that was lost with the connection
  ansible.builtin.include_tasks: attempt.yml
  when: ibwizard_cut_off and ibwizard_keep.rc == 0

- name: Fail if apply did
  ansible.builtin.fail:
    msg: >-
      {{ ibwizard_run.stderr | default('') or ibwizard_run.msg | default('') }}
      {{ ibwizard_run.stdout | default('') }}
  when: ibwizard_cut_off or ibwizard_run.rc not in [0, 3]
