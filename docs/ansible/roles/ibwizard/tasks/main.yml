- name: Copy the binary and the answers
  ansible.builtin.copy:
    src: "{{ item.src }}"
    dest: "{{ item.dest }}"
    mode: "{{ item.mode }}"
  loop:
    - {src: "{{ ibwizard_binary }}", dest: "{{ ibwizard_binary_path }}", mode: "0755"}
    - {src: "{{ ibwizard_answers }}", dest: "{{ ibwizard_answers_path }}", mode: "0644"}

- name: Preview
  ansible.builtin.include_tasks: preview.yml
  when: ansible_check_mode

- name: Apply
  ansible.builtin.include_tasks: apply.yml
  when: not ansible_check_mode

- name: Reboot and go on
  when: not ansible_check_mode and ibwizard_run.rc == 3 and ibwizard_allow_reboot | bool
  block:
    - name: Reboot
      ansible.builtin.reboot:

    - name: Apply what waited for the reboot
      ansible.builtin.include_tasks: apply.yml

- name: Say that a reboot is still due
  ansible.builtin.debug:
    msg: A change waits for a reboot.
  when: not ansible_check_mode and ibwizard_run.rc == 3
