RAISE 'the pools of earlier releases cannot be carried over yet';
