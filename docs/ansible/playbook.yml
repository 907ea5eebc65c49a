- name: Set up the ConnectX cards
  hosts: all
  become: true
  gather_facts: false
  roles:
    - ibwizard
